"""Running the work: tasks, the cluster, checkpoints and the machine."""
