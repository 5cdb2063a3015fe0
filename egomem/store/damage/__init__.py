"""Find damage in the tables, and repair it."""
