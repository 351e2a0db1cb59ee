name: adoption
description: Taking in certificates that already exist
runtime: nodejs
