"""Where the wrong labels are: slices of the data, and pairs of classes that look like one."""
