"""What drawings, pages and books are made of."""
