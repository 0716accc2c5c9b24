"""HTTP routes. They check who asks, and leave the work to the other packages."""
