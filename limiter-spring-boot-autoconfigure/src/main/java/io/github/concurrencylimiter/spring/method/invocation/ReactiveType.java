package io.github.concurrencylimiter.spring.method.invocation;

import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Converts between what a method gives and a publisher.
 *
 * @param adapter null for a suspending function that gives a plain value
 * @param suspends whether it is a suspending function, which Spring shows to advice as returning a publisher
 */
record ReactiveType(@Nullable ReactiveAdapter adapter, boolean suspends) {

    boolean isMultiValue() {
        return adapter != null && adapter.isMultiValue();
    }

    Publisher<?> toPublisher(@Nullable Object result) {
        if (suspends && result instanceof Publisher<?> publisher) {
            return publisher;
        }
        // A fallback that does not suspend, or inner advice, may give the value itself.
        return adapter == null ? Mono.justOrEmpty(result) : adapter.toPublisher(result);
    }

    Object fromPublisher(Publisher<?> publisher) {
        Publisher<?> shaped = isMultiValue() ? Flux.from(publisher) : publisher;
        return adapter == null || suspends ? shaped : adapter.fromPublisher(shaped);
    }
}
