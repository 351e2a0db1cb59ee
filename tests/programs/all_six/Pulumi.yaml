name: all-six
runtime: python
description: All six resources, wired together by their outputs
