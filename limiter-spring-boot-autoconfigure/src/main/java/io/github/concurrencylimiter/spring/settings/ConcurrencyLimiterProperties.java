package io.github.concurrencylimiter.spring.settings;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.SaturationPolicy;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * Every {@code concurrency-limiter.*} setting. These records are also the list of settings that exist, and the
 * descriptions of their components are what an IDE shows.
 *
 * @param enabled Whether annotations and the entries of the settings limit anything. Limiters and executors exist
 *     either way.
 * @param strict Whether the checks that read code or types, and so can be wrong, stop the start. If not, they only log.
 * @param aspectOrder Order of the limiting advice among other advice. By default it is inside method security and
 *     asynchronous execution, and outside transactions and caching.
 * @param defaults Settings that every instance inherits, one by one.
 * @param instances Limiters by name. Each takes the same settings as the defaults.
 * @param executors Executors by name, each a bean. They inherit nothing from the defaults.
 * @param pointcuts Limits on beans that cannot be annotated. Each has an expression and a limiter.
 * @param web Limits and refusals at the HTTP edge.
 * @param clients Limits on calls to other services. Each has a URL pattern and a limiter. The first that matches
 *     applies.
 * @param dataSources Limits on the connections of data sources. Each has a bean and a limiter.
 * @param grpc Limits on the servers and channels of Spring gRPC.
 * @param redis Where limiters with cluster scope keep their permits.
 */
@ConfigurationProperties(ConcurrencyLimiterProperties.PREFIX)
public record ConcurrencyLimiterProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("true") boolean strict,
        @Nullable Integer aspectOrder,
        @DefaultValue Instance defaults,
        @DefaultValue Map<String, Instance> instances,
        @DefaultValue Map<String, Executor> executors,
        @DefaultValue List<Pointcut> pointcuts,
        @DefaultValue Web web,
        @DefaultValue List<Client> clients,
        @DefaultValue List<DataSourceLimit> dataSources,
        @DefaultValue Grpc grpc,
        @DefaultValue Redis redis) {

    public static final String PREFIX = "concurrency-limiter";

    /** Whether some client sends the call context on to another service. */
    public boolean propagates() {
        return clients.stream().anyMatch(Client::propagate)
                || grpc.clients().stream().anyMatch(GrpcClient::propagate);
    }

    /** Marks a setting that every entry of its list must have. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface Required {}

    /**
     * One limiter. Null stands for a setting that was left out.
     *
     * @param maxConcurrent How many calls may run at once. Required, on the instance or in the defaults; 0 lets nothing
     *     in.
     * @param queueSize How many calls may wait for a permit.
     * @param queueTimeout How long a call may wait; 0 never waits. Needs queue-size.
     * @param queueOrder Which waiter gets the next permit. Needs queue-size.
     * @param maxConcurrentPerKey How many calls may run at once under one key, such as a tenant.
     * @param queueSizePerKey How many calls one key may have beyond its share. By default the smaller of that share and
     *     queue-size. Needs max-concurrent-per-key and queue-size.
     * @param adaptive Whether the limit moves between min-concurrent and max-concurrent, by the latency and throughput
     *     seen.
     * @param minConcurrent Floor of an adaptive limit. Needs adaptive.
     * @param scope Whether the limit holds for this JVM, or for every JVM that uses the same Redis and name.
     * @param outageMaxConcurrent How many calls this JVM admits while it cannot reach Redis. Needs cluster scope.
     * @param keyShare SpEL expression that gives one key its own share, from #key and beans; null means
     *     max-concurrent-per-key, which it needs.
     * @param reservedForHigh How many of the last free permits only high-priority calls may take.
     * @param reservedForNormal How many free permits before those are kept from low-priority calls.
     * @param observeOnly Whether every call runs at once, and those that the limit would reject are only counted.
     * @param trackHolders Whether the limiter keeps a list of the calls that hold its permits.
     * @param warnIfHeldFor How long a call may hold a permit before a warning is logged. Turns tracking on.
     * @param showKeys Whether the endpoint shows the busiest keys as they are, and not as digests.
     */
    public record Instance(
            @Nullable Integer maxConcurrent,
            @Nullable Integer queueSize,
            @Nullable Duration queueTimeout,
            @Nullable QueueOrder queueOrder,
            @Nullable Integer maxConcurrentPerKey,
            @Nullable Integer queueSizePerKey,
            @Nullable Boolean adaptive,
            @Nullable Integer minConcurrent,
            @Nullable Scope scope,
            @Nullable Integer outageMaxConcurrent,
            @Nullable String keyShare,
            @Nullable Integer reservedForHigh,
            @Nullable Integer reservedForNormal,
            @Nullable Boolean observeOnly,
            @Nullable Boolean trackHolders,
            @Nullable Duration warnIfHeldFor,
            @Nullable Boolean showKeys) {}

    /** Where a limit holds. */
    public enum Scope {
        /** In this JVM. */
        LOCAL,
        /** Across every JVM that uses the same Redis and name. */
        CLUSTER
    }

    /**
     * One executor.
     *
     * @param maxConcurrent How many tasks may run at once. Required.
     * @param queueSize How many tasks may wait.
     * @param saturationPolicy What to do with a task for which there is no room.
     * @param blockTimeout How long a submitter may wait for room. By default there is no bound. Needs the block policy.
     * @param trackHolders Whether the executor keeps a list of its running tasks.
     * @param warnIfHeldFor How long a task may run before a warning is logged. Turns tracking on.
     */
    public record Executor(
            @Nullable Integer maxConcurrent,
            @DefaultValue("0") int queueSize,
            @DefaultValue("abort") SaturationPolicy saturationPolicy,
            @Nullable Duration blockTimeout,
            @Nullable Boolean trackHolders,
            @Nullable Duration warnIfHeldFor) {}

    /**
     * A limit on beans that cannot be annotated.
     *
     * @param expression AspectJ expression that selects the methods. Required.
     * @param limiter Name of the limiter. Required.
     * @param priority Priority of the calls. By default they inherit it.
     * @param perMethod Whether each method is a key of the limiter, so that a slow one cannot take every permit.
     */
    public record Pointcut(
            @Required String expression,
            @Required String limiter,
            @Nullable Priority priority,
            @DefaultValue("false") boolean perMethod)
            implements LimitedEntry {}

    /**
     * The HTTP edge.
     *
     * @param retryAfter What a refusal's Retry-After header says. A bare number is in seconds.
     * @param routes Limits on requests, applied before a controller. Each has a path, a limiter and optionally methods.
     *     The first that matches applies.
     */
    public record Web(
            @DefaultValue("1s") @DurationUnit(ChronoUnit.SECONDS)
            Duration retryAfter,

            @DefaultValue List<Route> routes) {}

    /**
     * A limit on requests.
     *
     * @param path Path pattern, relative to the context path. Required.
     * @param methods HTTP methods to limit. By default all.
     * @param limiter Name of the limiter. Required, unless the route is exempt.
     * @param priority Priority of the requests. By default they inherit it.
     * @param key What tells one caller from another: header:NAME, path:VARIABLE, principal or client-address.
     * @param maxWait How long a request may wait, if that is less than the limiter's queue-timeout; 0 never waits.
     * @param deadline How long after a request's arrival its calls may still wait, at any limiter.
     * @param exempt Whether the route has no limiter.
     * @param trustCaller Whether a request's Limiter-Priority, Limiter-Tenant and Limiter-Timeout headers are read.
     */
    public record Route(
            @Required String path,
            @DefaultValue List<String> methods,
            @Nullable String limiter,
            @Nullable Priority priority,
            @Nullable String key,
            @Nullable Duration maxWait,
            @Nullable Duration deadline,
            @DefaultValue("false") boolean exempt,
            @DefaultValue("false") boolean trustCaller)
            implements LimitedEntry {}

    /**
     * A limit on calls to another service.
     *
     * @param url Pattern of the URLs to limit, such as https://api.partner.example/**. Required.
     * @param limiter Name of the limiter. Required, unless the entry only propagates.
     * @param perHost Whether the host is the call's key, so that one slow host cannot take every permit.
     * @param priority Priority of the calls. By default they inherit it.
     * @param propagate Whether requests carry the priority, tenant and deadline of the call context in headers.
     */
    public record Client(
            @Required String url,
            @Nullable String limiter,
            @DefaultValue("false") boolean perHost,
            @Nullable Priority priority,
            @DefaultValue("false") boolean propagate)
            implements LimitedEntry {

        /** Leaves out the URL, which may hold a password. */
        @Override
        public String toString() {
            return "Client[limiter=" + limiter + ", perHost=" + perHost + ", priority=" + priority + ", propagate="
                    + propagate + "]";
        }
    }

    /**
     * A limit on the connections of a data source.
     *
     * @param bean Name of the DataSource bean. Required.
     * @param limiter Name of the limiter. Required.
     * @param priority Priority of the connections. By default they inherit it.
     */
    public record DataSourceLimit(
            @Required String bean,
            @Required String limiter,
            @Nullable Priority priority) implements LimitedEntry {}

    /**
     * Spring gRPC.
     *
     * @param server Limits on the calls that the server takes. Each has a method and a limiter. The first that matches
     *     applies.
     * @param clients Limits on the calls that channels make. Each has a method and a limiter. The first that matches
     *     applies.
     */
    public record Grpc(
            @DefaultValue List<GrpcServer> server,
            @DefaultValue List<GrpcClient> clients) {}

    /**
     * A limit on the calls that a gRPC server takes.
     *
     * @param method Pattern of the methods' full names, such as shop.Stock/*. Required.
     * @param limiter Name of the limiter. Required, unless the caller is trusted.
     * @param priority Priority of the calls.
     * @param key What tells one caller from another: header:NAME.
     * @param trustCaller Whether the priority and the tenant that the caller sends are believed.
     */
    public record GrpcServer(
            @Required String method,
            @Nullable String limiter,
            @Nullable Priority priority,
            @Nullable String key,
            @DefaultValue("false") boolean trustCaller)
            implements LimitedEntry {}

    /**
     * A limit on the calls that gRPC channels make.
     *
     * @param method Pattern of the methods' full names, such as shop.Stock/*. Required.
     * @param limiter Name of the limiter. Required, unless the entry propagates.
     * @param priority Priority of the calls. By default they inherit it.
     * @param propagate Whether the priority, the tenant and the deadline are sent.
     */
    public record GrpcClient(
            @Required String method,
            @Nullable String limiter,
            @Nullable Priority priority,
            @DefaultValue("false") boolean propagate)
            implements LimitedEntry {}

    /**
     * The Redis of limiters with cluster scope.
     *
     * @param url Where Redis is, such as redis://localhost:6379. By default it is reached as the application
     *     reaches it.
     * @param lease How long the permits of a dead JVM stay taken.
     * @param timeout How long to wait for an answer from Redis.
     * @param keyPrefix What the keys in Redis start with. Applications that differ in it share no limits.
     * @param allowEviction Whether a Redis that may evict keys is accepted. When it does evict, a limit can be passed.
     */
    public record Redis(
            @Nullable String url,
            @DefaultValue("15s") Duration lease,
            @DefaultValue("250ms") Duration timeout,
            @DefaultValue("concurrency-limiter") String keyPrefix,
            @DefaultValue("false") boolean allowEviction) {

        /** Leaves out the URL, which may hold a password. */
        @Override
        public String toString() {
            return "Redis[lease=" + lease + ", timeout=" + timeout + ", keyPrefix=" + keyPrefix + ", allowEviction="
                    + allowEviction + "]";
        }
    }
}
