"""What is known about the names and shapes of secrets. The patterns ignore case."""

# Fits the name of a member whose value is a secret.
SECRET_KEY: str

# Patterns by what they find. Group 1 stays, and the rest of the match is the secret.
SECRET_PATTERNS: dict[str, str]

# For each pattern, words of which any match holds one. Looking for them first is far quicker.
SECRET_CLUES: list[list[str]]
