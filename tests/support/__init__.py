"""What the tests share: signals, files, senders and processes."""
