name: moving
runtime: python
description: A program for pulumi-gcp; the tests change its import and nothing else
