package io.github.concurrencylimiter.spring.client.call;

import java.net.URI;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One request as the application made it, before an interceptor or a filter sent it elsewhere or sent it again. It
 * travels among the request's attributes.
 */
public final class Attempts {

    public static final String ATTRIBUTE = Attempts.class.getName();

    private final URI url;
    private final AtomicReference<@Nullable Runnable> endOfLast = new AtomicReference<>();

    public Attempts(URI url) {
        this.url = url;
    }

    /** Those that an attempt belongs to. One that was made from scratch stands alone. */
    public static Attempts of(Map<String, Object> attributes, URI url) {
        return attributes.get(ATTRIBUTE) instanceof Attempts attempts ? attempts : new Attempts(url);
    }

    /** The URL that the application gave. For a load balancer, its host is the name of a service. */
    public URI url() {
        return url;
    }

    /** An attempt has been answered, and can be ended so. */
    void answered(Runnable end) {
        endOfLast.set(end);
    }

    /** A new attempt must not wait for an earlier one whose response was left open. */
    void begin() {
        Runnable end = endOfLast.getAndSet(null);
        if (end != null) {
            end.run();
        }
    }
}
