# The manual as a site. scripts/docs builds it.
site_name: Paddlet
site_dir: build/site
use_directory_urls: false # So that the pages also open from disk.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
watch: [README.md, CHANGELOG.md, paddle]

nav:
  - Home: index.md
  - Start:
      - Installing: installing.md
      - Tutorial: tutorial.md
      - Switching from Paddle Inference: paddle-inference.md
      - Coming from paddle.static: from-paddle-static.md
  - Guides:
      - Models: models.md
      - Python: python.md
      - C++: cpp.md
      - Command line: command-line.md
      - Training: training.md
      - GPU: gpu.md
      - Writing an op: writing-an-op.md
  - Reference:
      - Overview: reference.md
      - Python API: [] # scripts/site/pages.py lists the modules.
      - C++ API: reference/cpp/index.html
      - Ops: ops.md
      - Settings: settings.md
      - Semantics: semantics.md
      - Differences from NumPy: differences-from-numpy.md
      - JSON programs: programs.md
  - Internals:
      - Architecture: architecture.md
      - Optimisation: optimization.md
      - Performance: performance.md
      - Testing: testing.md
  - Changelog: CHANGELOG.md

theme:
  name: material
  font: false # The theme's fonts would come from another host.
  features: [content.code.copy, navigation.footer, navigation.sections, toc.follow]
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } } # GitHub's.

hooks: [scripts/site/pages.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [paddle/python]
          options:
            extensions: [scripts/site/python_api.py]
            filters: ["!^_"]
            group_by_category: false
            heading_level: 2
            inherited_members: true
            line_length: 88
            members_order: [__all__, source]
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
