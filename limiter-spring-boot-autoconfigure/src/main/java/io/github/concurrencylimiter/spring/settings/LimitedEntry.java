package io.github.concurrencylimiter.spring.settings;

import io.github.concurrencylimiter.Priority;
import org.jspecify.annotations.Nullable;

/** An entry of a list of settings that ties something to a limiter, as a route, a pointcut or a client does. */
public interface LimitedEntry {

    /** The limiter's name. Only some kinds of entry may leave it out. */
    @Nullable
    String limiter();

    /** Null if the entry's calls inherit their priority. */
    @Nullable
    Priority priority();
}
