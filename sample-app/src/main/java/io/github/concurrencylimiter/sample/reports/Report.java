package io.github.concurrencylimiter.sample.reports;

import java.time.Instant;

record Report(String tenant, Instant builtAt) {}
