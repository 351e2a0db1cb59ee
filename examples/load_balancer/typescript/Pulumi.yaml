name: load-balancer
description: A whole HTTPS load balancer, with pulumi-gcp for all but its certificate
runtime: nodejs
