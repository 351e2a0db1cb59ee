name: secret-manager
description: A certificate whose chain and key are read from Secret Manager
runtime: nodejs
