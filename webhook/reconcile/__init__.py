"""The reconcile loop. `run.loop.Loop` is what `raygate serve` starts and stops."""
