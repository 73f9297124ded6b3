"""The process that runs the jobs and keeps the queue in order."""
