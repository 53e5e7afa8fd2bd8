"""What a trained model is: its encoding, its networks and its file."""
