"""Work that goes by a pull request: pushed and opened by the queue, and then followed."""
