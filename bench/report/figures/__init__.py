"""What the pages and plots can show: a module for each kind of result."""
