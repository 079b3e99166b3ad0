"""The groups of servers that lab/check tests against. All of this runs in the sandbox.

Each group's `start` returns the environment of a user on a gateway, which also names the applications.
"""

from pathlib import Path

LOGS = Path("/out/logs")
