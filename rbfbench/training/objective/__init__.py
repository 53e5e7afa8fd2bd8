"""What an optimizer sees: a box, a cost and a budget."""
