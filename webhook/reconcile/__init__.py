"""The reconcile loop. `planner` is pure; `loop.Loop` is what `raygate serve` starts and stops."""
