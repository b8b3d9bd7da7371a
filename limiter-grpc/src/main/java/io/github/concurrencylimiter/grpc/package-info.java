/** Limits on the calls that a gRPC server takes and that a gRPC client makes. */
@NullMarked
package io.github.concurrencylimiter.grpc;

import org.jspecify.annotations.NullMarked;
