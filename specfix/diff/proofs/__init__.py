"""Proofs about the values that schemas allow. They read schemas by the letter of their dialect."""
