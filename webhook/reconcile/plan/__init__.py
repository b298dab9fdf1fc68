"""The pure half of the loop: a cluster and what exists for it in, actions out."""
