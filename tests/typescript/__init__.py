"""The TypeScript target, compiled by tsc and run by Node."""
