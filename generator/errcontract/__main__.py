"""`python -m errcontract`."""

from errcontract.cli import main

main()
