name: wildcard
description: A managed wildcard certificate with DNS authorization, a map and entries
runtime: nodejs
