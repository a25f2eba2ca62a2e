# cpu.yaml with PyTorch's CUDA build. It is used when the config has `device: cuda`.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - filelock=4.2.0
  - jinja2=3.1.6
  - liac-arff=2.5.0
  - lightgbm=4.7.0
  - lxml=6.1.3
  - matplotlib-base=3.11.2
  - numpy=2.4.6
  - onnx=1.22.0
  - onnxruntime=1.26.0
  - openpyxl=3.1.5
  - pandas=3.0.6
  - pillow=12.3.0
  - pooch=1.9.0
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pytorch-gpu=2.13.0
  - rapidfuzz=3.14.6
  - safetensors=0.8.0
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - seaborn-base=0.13.2
  - skops=0.13.0
  - tabulate=0.10.0
  - threadpoolctl=3.7.0
  - timm=1.0.27
  - tokenizers=0.23.1
  - torchvision=0.28.0
  - transformers=5.17.0
  - pip
  # conda-forge's build does not admit transformers 5.
  - pip:
      - sentence-transformers==6.3.0
