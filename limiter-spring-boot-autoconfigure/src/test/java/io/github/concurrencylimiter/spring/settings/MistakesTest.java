package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.Sources.mistakeIn;
import static io.github.concurrencylimiter.spring.settings.Sources.systemProperties;
import static io.github.concurrencylimiter.spring.settings.Sources.under;
import static io.github.concurrencylimiter.spring.settings.Sources.variables;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MistakesTest {

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            instances: {a: {max-concurent: 1}}      | instances.a.max-concurent is not a setting | Did you mean 'max-concurrent'?
            instances: {a: {queue: {size: 1}}}      | instances.a.queue.size is not a setting | Did you mean 'queue-size'?
            instances: {a: {limit: 1}}              | instances.a.limit is not a setting | are: max-concurrent, queue-size,
            instance: {a: {max-concurrent: 1}}      | instance.a.max-concurrent is not a setting | Did you mean 'instances'?
            defaults: {block-timeout: 1s}           | defaults.block-timeout is not a setting | settings of concurrency-limiter.defaults are
            executors: {a: {queue-timeout: 1s}}     | executors.a.queue-timeout is not a setting | saturation-policy, block-timeout, track-holders, warn-if-held-for.
            web: {routes: [{method: GET}]}          | web.routes[0].method is not a setting | Did you mean 'methods'?
            redis: {uri: x}                         | redis.uri is not a setting | Did you mean 'url'?
            instances: {a: 8}                       | instances.a is a group of settings, but has a value | such as concurrency-limiter.instances.a.max-concurrent
            instances: {a: 'max-concurrent:8'}      | instances.a is a group of settings, but has a value | a colon needs a blank
            instances: {max-concurrent: 8}          | instances has the setting max-concurrent where a name belongs | instances.<name>.max-concurrent
            instances: [{name: a}]                  | instances is written as a list, but is a map | Drop the '-'
            instances: {a.b: {max-concurrent: 1}}   | instances has an entry 'a.b', with a dot or a level too many | in brackets: "[a.b]"
            instances: {'-': {max-concurrent: 1}}   | instances has an entry named '-', which cannot be a name | a letter or a digit
            web: {routes: {path: /a}}               | web.routes is a list, but is written as a map | web.routes[0].path
            web: {routes: [/a]}                     | web.routes[0] is a group of settings | web.routes[0].path
            defaults: {queue-size: [1, 2]}          | defaults.queue-size takes one value | check the indentation
            defaults: {maxConcurrent: many}         | defaults.max-concurrent must be a whole number up to 2147483647, but is 'many' | Correct the value
            defaults: {queue-size: 1 2}             | defaults.queue-size must be a whole number up to 2147483647, but is '1 2' | Correct the value
            defaults: {outage-max-concurrent: -1}   | defaults.outage-max-concurrent must be 0 or more | Correct the value
            instances: {aB: {max-concurrent: -1}}   | instances.aB.max-concurrent must be at least 0 | Change concurrency-limiter.instances.aB.max-concurrent
            instances: {'[a.b]': {queue-size: 1}}   | instances.[a.b] has no max-concurrent | Set concurrency-limiter.instances.[a.b].max-concurrent
            defaults: {queue-size: 1.5}             | defaults.queue-size must be a whole number up to 2147483647, but is '1.5' | Correct the value
            defaults: {queue-size: 3000000000}      | defaults.queue-size must be a whole number up to 2147483647, but is '3000000000' | Correct the value
            defaults: {queue-size: -1}              | defaults.queue-size must be at least 0, but is -1 | Change concurrency-limiter.defaults.queue-size.
            defaults: {max-concurrent-per-key: 0}   | defaults.max-concurrent-per-key must be at least 1, but is 0 | Change concurrency-limiter.defaults.max-concurrent-per-key.
            defaults: {queue-timeout: 10 seconds}   | defaults.queue-timeout must be a whole number with a unit, such as 500ms | Correct the value
            defaults: {queue-timeout: -5s}          | defaults.queue-timeout must be 0 or more, but is -5s | Correct the value
            defaults: {queue-order: lifo}           | defaults.queue-order must be one of fair, unfair, newest-first, round-robin, but is 'lifo' | Correct the value
            enabled: maybe                          | enabled must be true or false, but is 'maybe' | Correct the value
            redis: {lease: 0}                       | redis.lease must be above 0, but is 0s | Correct the value
            web: {retry-after: -1}                  | web.retry-after must be 0 or more, but is -1s | Correct the value
            defaults: {queue-size: '${QUEUE}'}      | defaults.queue-size has a placeholder that cannot be resolved | Set QUEUE, or give
            defaults: {queue-size: 1, queueSize: 2} | defaults.queue-size is set again, in another spelling | Remove one of the two
            instances: {a-b: {queue-size: 1}, aB: {queue-size: 2}} | instances.a-b.queue-size is set again | Remove one of the two
            instances: {a: {queue-size: 1}}         | instances.a has no max-concurrent | or concurrency-limiter.defaults.max-concurrent
            instances: {a: }                        | instances.a has no max-concurrent | Set concurrency-limiter.instances.a.max-concurrent
            instances: {a: {max-concurrent: 1, queue-timeout: 1s}}  | instances.a.queue-timeout does nothing without queue-size | Set concurrency-limiter.instances.a.queue-size, or remove queue-timeout
            instances: {a: {max-concurrent: 1, queue-order: fair}}  | instances.a.queue-order does nothing without queue-size | or remove queue-order
            instances: {a: {max-concurrent: 1, min-concurrent: 1}}  | instances.a.min-concurrent does nothing without adaptive: true | instances.a.adaptive: true
            instances: {a: {max-concurrent: 1, outage-max-concurrent: 1}} | instances.a.outage-max-concurrent does nothing without scope: cluster | instances.a.scope: cluster
            instances: {a: {max-concurrent: 1, queue-size: 1, queue-size-per-key: 1}} | instances.a.queue-size-per-key does nothing without max-concurrent-per-key | or remove queue-size-per-key
            instances: {a: {max-concurrent: 1, max-concurrent-per-key: 1, queue-size-per-key: 1}} | instances.a.queue-size-per-key does nothing without queue-size | instances.a.queue-size,
            instances: {a: {max-concurrent: 1, adaptive: true, min-concurrent: 2}} | instances.a.max-concurrent must be at least concurrency-limiter.instances.a.min-concurrent, but is 1 | a.max-concurrent or concurrency-limiter.instances.a.min-concurrent
            instances: {a: {max-concurrent: 0, adaptive: true}}     | instances.a.max-concurrent must be at least concurrency-limiter.instances.a.min-concurrent, but is 0 | Change concurrency-limiter.instances.a.max-concurrent
            instances: {a: {max-concurrent: 1, adaptive: true, scope: cluster}} | instances.a.adaptive is true, but concurrency-limiter.instances.a.scope is cluster | or concurrency-limiter.instances.a.scope.
            {defaults: {scope: cluster}, instances: {a: {max-concurrent: 1, adaptive: true}}} | instances.a.adaptive is true, but concurrency-limiter.defaults.scope is cluster | or concurrency-limiter.instances.a.scope.
            {defaults: {max-concurrent: 1}, executors: {a: {queue-size: 1}}} | executors.a has no max-concurrent | Executors inherit nothing
            executors: {a: {max-concurrent: 1, block-timeout: 1s}}  | executors.a.block-timeout does nothing without saturation-policy: block | or remove block-timeout
            executors: {a: {max-concurrent: 1, block-timeout: 1s, saturation-policy: discard}} | executors.a.block-timeout does nothing without | or remove block-timeout
            {instances: {a-b: {max-concurrent: 1}}, executors: {aB: {max-concurrent: 1}}} | instances.a-b and concurrency-limiter.executors.aB | share one space of names
            instances: {a: {max-concurrent: 1, queue-order: round-robin}} | instances.a.queue-order does nothing without queue-size | or remove queue-order
            instances: {a: {max-concurrent: 1, key-share: '1'}}     | instances.a.key-share does nothing without max-concurrent-per-key | or remove key-share
            instances: {a: {max-concurrent: 1, observe-only: true, adaptive: true}} | instances.a.observe-only is true, but concurrency-limiter.instances.a.adaptive is true | or concurrency-limiter.instances.a.adaptive.
            instances: {a: {max-concurrent: 3, reserved-for-high: 1, reserved-for-normal: 2}} | instances.a.max-concurrent must be above the reserves, but is 3 | Change concurrency-limiter.instances.a.max-concurrent
            instances: {a: {max-concurrent: 3, reserved-for-high: 2147483647, reserved-for-normal: 2}} | instances.a.max-concurrent must be above the reserves, but is 3 | Change concurrency-limiter.instances.a.max-concurrent
            instances: {a: {max-concurrent: 9, adaptive: true, reserved-for-normal: 1}} | instances.a.min-concurrent must be above the reserves, but is 1 | Change concurrency-limiter.instances.a.min-concurrent
            instances: {a: {max-concurrent: 9, queue-size: 1, queue-order: unfair, reserved-for-normal: 1}} | instances.a.reserved-for-normal is 1, but concurrency-limiter.instances.a.queue-order is UNFAIR | or concurrency-limiter.instances.a.queue-order
            defaults: {reserved-for-high: 10%}      | defaults.reserved-for-high must be a whole number | Correct the value
            defaults: {warn-if-held-for: 0}         | defaults.warn-if-held-for must be more than zero | Change concurrency-limiter.defaults.warn-if-held-for
            instances: {a: {max-concurrent: 1, track-holders: false, warn-if-held-for: 1s}} | instances.a.track-holders is false, but warn-if-held-for needs tracking | Remove one
            executors: {a: {max-concurrent: 1, track-holders: false, warn-if-held-for: 1s}} | executors.a.track-holders is false, but warn-if-held-for needs tracking | Remove one
            executors: {a: {observe-only: true}}    | executors.a.observe-only is not a setting | track-holders
            web: {routes: [{priority: urgent}]}     | web.routes[0].priority must be one of low, normal, high | Correct the value
            web: {routes: [{max-wait: -1s}]}        | web.routes[0].max-wait must be 0 or more | Correct the value
            clients: [{limiter: a}]                 | clients[0] has no url | Set concurrency-limiter.clients[0].url
            pointcuts: [{limiter: a}]               | pointcuts[0] has no expression | Set concurrency-limiter.pointcuts[0].expression
            web: {routes: [{path: /a, limiter: a, methods: [GET, '']}]} | web.routes[0].methods[1] is blank, or comes after a gap | with no gap
            """)
    void mistakeInAFileSaysWhereWhatAndHowToMend(String yaml, String description, String action) {
        LimiterSetupException mistake = mistakeIn(under(yaml));

        assertThat(mistake.description()).containsPattern("\\[file] - 2:\\d+\\)");
        assertThat(withoutOrigins(mistake)).contains("concurrency-limiter." + description);
        assertThat(mistake.action()).contains(action);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            CONCURRENCYLIMITER_INSTANCES_ORDERSERVICE_MAXCONCURENT    | instances.order-service.maxconcurent is not a setting | Did you mean 'max-concurrent'?
            CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_QUEUE_SIZ     | instances.order-service.queue-siz is not a setting | Did you mean 'queue-size'?
            CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_LIMIT         | instances.order-service.limit is not a setting | are: max-concurrent,
            CONCURRENCY_LIMITER_INSTANCES_NEW_ONE_MAX_CONCURENT       | instances.new-one.max-concurent is not a setting | Did you mean 'max-concurrent'?
            CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE               | instances.order-service is a group of settings | order-service.max-concurrent
            CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_QUEUE_TIMEOUT | instances.order-service.queue-timeout does nothing without queue-size | or remove queue-timeout
            CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_QUEUE_ORDER   | instances.order-service.queue-order must be one of | Correct the value
            CONCURRENCY_LIMITER_INSTANCES_ORDRE_SERVICE_QUEUE_SIZE    | instances.ordre-service has no max-concurrent | Set concurrency-limiter.instances.ordre-service
            CONCURRENCY_LIMITER_DEFAULTS_MAX_CONCURRENT_PER_KY        | defaults.max-concurrent-per-ky is not a setting | Did you mean 'max-concurrent-per-key'?
            CONCURRENCY_LIMITER_EXECUTORS_MAIL_THREADS                | executors.mail.threads is not a setting | saturation-policy
            CONCURRENCY_LIMITER_INSTANCE_ORDERS_MAX_CONCURRENT        | instance-orders-max-concurrent is not a setting | Did you mean 'instances'?
            CONCURRENCY_LIMITER_ENABLE                                | enable is not a setting | Did you mean 'enabled'?
            CONCURRENCY_LIMITER_STRICT_MODE                           | strict-mode is not a setting | Did you mean 'strict'?
            CONCURRENCY_LIMITER_SCRIPT                                | script is not a setting | Did you mean 'strict'?
            CONCURRENCY_LIMITER_CLIENT_0_URL                          | client-0-url is not a setting | Did you mean 'clients'?
            CONCURRENCY_LIMITER_REDIS_LEAS                            | redis.leas is not a setting | Did you mean 'lease'?
            CONCURRENCY_LIMITER_WEB_ROUTES_0_LIMITER                  | web.routes[0] has no path | comes whole from one source
            """)
    void mistakeInAVariableNamesTheVariable(String variable, String description, String action) {
        LimiterSetupException mistake = mistakeIn(under("""
                        instances: { order-service: { max-concurrent: 1 } }
                        web: { routes: [{ path: /a, limiter: a }] }
                        """), variables(variable + "=77"));

        assertThat(mistake.description()).contains('"' + variable + '"');
        assertThat(withoutOrigins(mistake)).contains("concurrency-limiter." + description);
        assertThat(mistake.action()).contains(action);
    }

    @Test
    void unknownSystemPropertyIsRefused() {
        assertThat(mistakeIn(systemProperties("concurrency-limiter.defaults.queue-sise=1")))
                .hasMessageContainingAll("systemProperties", "is not a setting", "Did you mean 'queue-size'?");
    }

    @Test
    void gapInAListIsRefused() {
        assertThat(mistakeIn(systemProperties(
                        "concurrency-limiter.pointcuts[1].expression=x", "concurrency-limiter.pointcuts[1].limiter=a")))
                .hasMessageContainingAll("pointcuts[1].", "after a gap", "numbered from 0");
    }

    @Test
    void oneStartShowsSeveralMistakes() {
        assertThat(mistakeIn(under("defaults: { queue-siz: 1, queue-order: x, max-concurrent: -1 }"))
                        .description())
                .hasLineCount(3);
    }

    @Test
    void passwordInTheRedisUrlIsNeverShown() {
        String cluster = "instances: { a: { max-concurrent: 1, scope: cluster } }\n";

        assertThat(mistakeIn(under(cluster + "redis: { url: 'redis://:hunter2@${REDIS_HOST}' }")))
                .hasNoCause()
                .hasMessageContainingAll("concurrency-limiter.redis.url", "Set REDIS_HOST")
                .hasMessageNotContaining("hunter2");
        assertThat(mistakeIn(under("redis: { uri: 'redis://:hunter2@localhost' }")))
                .hasMessageNotContaining("hunter2");
        assertThat(mistakeIn(under("redis: 'redis://:hunter2@localhost'")))
                .hasMessageContaining("such as concurrency-limiter.redis.url")
                .hasMessageNotContaining("hunter2");
    }

    private static String withoutOrigins(LimiterSetupException mistake) {
        return mistake.description().replaceAll(" \\(.*?\\)", "");
    }
}
