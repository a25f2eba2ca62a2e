# The files of Debian's package dataset-fashion-mnist, in place of the download of `pixels`.
datasets:
  fashion_mnist: { path: /usr/share/datasets/fashion-mnist }
