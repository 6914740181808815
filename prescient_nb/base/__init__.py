"""What any program needs: checks, messages, storage, devices, executors and downloads."""
