"""What is known about the names and shapes of secrets."""

from .._base.secret_names import SecretPattern, Vocabulary

VOCABULARY: Vocabulary

# By the last word of a key, the last words of the keys beside it that may name its value.
NAMED_BY: dict[str, list[str]]

# The private members of a JSON Web Key.
PRIVATE_KEY_PARTS: list[str]

# By what they find.
SECRET_PATTERNS: dict[str, SecretPattern]

# A name in text, as group 1.
NAME: str

# An option of a command line, as group 1, and the space before its value.
OPTION: str

# The ways to join a name to a value in text. The first that fits is taken.
JOINS: dict[str, str]

# The ways to write a value in text. Group 1 opens it, and group 2 is the value.
VALUES: dict[str, str]

# Found in text that a machine made up, such as a token or a hash.
RANDOM: str

# All of what is said in place of a secret, in any case: "missing", "must be longer", "<token>".
REMARK: str

# All of a file's path.
PATH: str
