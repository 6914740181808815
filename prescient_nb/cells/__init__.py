"""What is known about cells: expression, projection, times, labels, rates and PBA's boundaries."""
