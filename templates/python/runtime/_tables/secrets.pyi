"""What is known about the names and shapes of secrets."""

SECRET_KEY: str

SECRET_TEXTS: list[str]

SECRET_CLUES: list[list[str]]
