/** Applies limiter-grpc with Spring gRPC. Not API: anything here may change in any release. */
@NullMarked
package io.github.concurrencylimiter.spring.grpc;

import org.jspecify.annotations.NullMarked;
