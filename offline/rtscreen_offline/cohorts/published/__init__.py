"""Published data sets, each as its authors lay it out."""
