package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallContextHeaders;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.registry.LimiterUse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the routes that match a request ask of it.
 *
 * @param context in which it waits and runs
 * @param limiters to take a permit of each, in this order
 * @param refusal if it is not to run at all
 */
public record Admission(
        CallContext context,
        List<Limiter> limiters,
        @Nullable CallRejectedException refusal) {

    /** What a context can be made of, on any server. Each gives null if the request lacks it. */
    public interface Request {

        @Nullable
        String header(String name);

        @Nullable
        String principal();

        @Nullable
        String clientAddress();

        /** Whether the application chose its path. Its caller may then be one who could not reach that path. */
        default boolean isForwarded() {
            return false;
        }
    }

    /**
     * Where the readings of an odd path lead to several routes, there is no telling which is true. So the strictest makes
     * the context, the caller is not trusted, and each limiter applies once: in order of name, lest two requests wait for
     * each other.
     *
     * @param matches at least one, the strictest first
     */
    public static Admission of(List<RouteMatch> matches, Request request, CallContext inherited) {
        RouteMatch first = matches.get(0);
        CallContext context = first.contextFor(request, inherited);
        Map<String, Limiter> limiters = new TreeMap<>();
        for (RouteMatch match : matches) {
            LimiterUse use = match.route().use();
            if (use != null) {
                // The context has only the first route's key.
                String key = matches.size() > 1 && use.takesKeys() ? match.keyOf(request) : null;
                limiters.putIfAbsent(
                        use.limiter().name(),
                        key == null ? use.view() : use.view().forKey(key));
            }
        }
        CallRejectedException refusal = null;
        if (matches.size() == 1 && first.route().settings().trustCaller() && !request.isForwarded()) {
            context = CallContextHeaders.read(context, request::header);
            if (context.timeLeft().filter(Duration::isZero).isPresent()) {
                String name = limiters.keySet().stream()
                        .findAny()
                        .orElse(first.route().toString());
                refusal = new CallRejectedException(Rejection.of(name, Rejection.Reason.TIMEOUT));
            }
        }
        return new Admission(context, List.copyOf(limiters.values()), refusal);
    }
}
