package io.github.concurrencylimiter.spring.method

import io.github.concurrencylimiter.spring.ConcurrencyLimited
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class KotlinOptionsTest {

    @JvmInline value class Sku(val code: String)

    open class Exports {
        @ConcurrencyLimited(name = "keyed", weight = "#ids.size()")
        internal open suspend fun later(ids: List<Long>, look: () -> String): String {
            delay(1)
            return look()
        }

        @ConcurrencyLimited(name = "keyed", weight = "3")
        open fun stream(sku: Sku, look: () -> String): Flow<String> = flow { emit(look()) }
    }

    @Test
    fun callHoldsItsWeightUnderTheNameThatKotlinShows() {
        val tracking =
            Apps.with(Exports::class.java).withPropertyValues("concurrency-limiter.defaults.track-holders=true")
        Apps.run(tracking) { context ->
            val exports = context.getBean(Exports::class.java)
            val limiter = Apps.limiter(context, "keyed")
            val look = { "${limiter.holders().single().origin()} holds ${limiter.stats().running()}" }
            runBlocking {
                assertThat(exports.later(listOf(7, 8), look)).isEqualTo("Exports.later holds 2")
                assertThat(exports.stream(Sku("tea"), look).first()).isEqualTo("Exports.stream holds 3")
            }
        }
    }
}
