"""Reading a policy, and finding what is wrong with it."""
