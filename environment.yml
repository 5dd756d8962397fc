# Pinned, so that next term's class gets the same kit. Binder reads this file and then runs postBuild.
name: count-and-calibrate
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  # The dependencies in pyproject.toml. tests/tools/test_binder.py keeps the two lists in step.
  - anywidget==0.11.0
  - beautifulsoup4==4.15.0
  - filelock==4.2.0
  - charset-normalizer==3.5.2
  - ipython==9.17.1
  - ipywidgets==8.1.9
  - jinja2==3.1.6
  - joblib==1.6.0
  - jupyterlab==4.6.4
  - latex2mathml==3.77.0
  - lazy-loader==0.6
  - liac-arff==2.5.0
  - matplotlib-base==3.11.2
  - mistune==3.3.4
  - nbclient==0.11.0
  - nbconvert-core==7.17.2
  - nbformat==5.11.1
  - numpy==2.5.4
  - openpyxl==3.1.5
  - pillow==12.3.0
  - pooch==1.9.0
  - pygments==2.21.0
  - python-dateutil==2.9.0.post0
  - regex==2026.9.29
  - scikit-learn==1.9.1
  - scipy==1.18.1
  - snowballstemmer==3.1.1
  - threadpoolctl==3.7.0
  - tomli-w==1.2.0
  - tornado==6.5.10
  - tqdm==4.70.1
  - traitlets==5.16.1
  - voila==0.5.11
  # These carry every slider move between the browser and the kernel.
  - ipykernel==7.4.0
  - jupyter_server==2.21.1
  - jupyterlab_widgets==3.0.17
  # With these, postBuild installs the kit and downloads nothing.
  - hatchling==1.32.4
  - pip==26.2.1
