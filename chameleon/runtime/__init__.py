"""What the algorithms run on: kernels, threads, timing and files. Nothing about clustering."""
