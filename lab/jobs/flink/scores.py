"""A PyFlink job whose function looks up a key that one row lacks."""

from pyflink.datastream import StreamExecutionEnvironment

WEIGHTS = {"gold": 3, "silver": 2}


def weigh(tier: str) -> int:
    return WEIGHTS[tier]


env = StreamExecutionEnvironment.get_execution_environment()
env.from_collection(["gold", "silver", "bronze"]).map(weigh).print()
env.execute("scores")
