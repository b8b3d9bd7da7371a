package io.github.concurrencylimiter.spring.diagnostics;

import io.github.concurrencylimiter.CallRejectedException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a rejection that frameworks or the application have wrapped. */
public final class Rejections {

    /** Causes can form a circle. */
    private static final int MAX_CAUSES = 100;

    private Rejections() {}

    /** The failure itself, or the first of its causes, that is a rejection. */
    public static Optional<CallRejectedException> in(Throwable failure) {
        return first(CallRejectedException.class, failure);
    }

    /** The failure itself, or the first of its causes, that has this type. */
    public static <T extends Throwable> Optional<T> first(Class<T> type, Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }
}
