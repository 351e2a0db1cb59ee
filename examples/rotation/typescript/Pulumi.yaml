name: rotation
description: A self-managed certificate from files, and its rotation
runtime: nodejs
