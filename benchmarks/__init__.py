"""Run each as `python -m benchmarks.NAME`, from the top of a checkout."""
