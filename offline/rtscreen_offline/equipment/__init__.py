"""The challenge: how far changes of equipment, which leave the brain alone, move a score."""
