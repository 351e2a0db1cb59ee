name: mtls
description: A trust config for mutual TLS
runtime: nodejs
