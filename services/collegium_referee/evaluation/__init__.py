"""What runs in the evaluator's own processes."""
