package io.github.concurrencylimiter.grpc;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the server's side and the client's have in common. */
final class Calls {

    /** Causes can form a circle. */
    private static final int MAX_CAUSES = 100;

    private Calls() {}

    /** A busy server must not look dead, nor be hidden from its operator's tools. */
    static boolean isExempt(MethodDescriptor<?, ?> method) {
        String name = method.getFullMethodName();
        return name.startsWith("grpc.health.") || name.startsWith("grpc.reflection.");
    }

    static CallContext withDeadline(CallContext context, @Nullable Deadline deadline) {
        return deadline == null
                ? context
                : context.withTimeout(Duration.ofNanos(deadline.timeRemaining(TimeUnit.NANOSECONDS)));
    }

    static boolean isLate(CallContext context) {
        return context.timeLeft().map(Duration::isZero).orElse(false);
    }

    static Metadata.Key<String> header(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    static Optional<CallRejectedException> rejectionIn(@Nullable Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .filter(CallRejectedException.class::isInstance)
                .map(CallRejectedException.class::cast)
                .findFirst();
    }
}
