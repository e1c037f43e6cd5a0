"""The contract, and what is known about other people's failures and secrets, as data."""
