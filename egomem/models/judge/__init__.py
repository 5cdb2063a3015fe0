"""The judge, which checks a view before it is shown as the answer."""
