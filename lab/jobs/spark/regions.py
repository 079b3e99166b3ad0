NAMES = ["north", "east", "south", "west", "centre"]
