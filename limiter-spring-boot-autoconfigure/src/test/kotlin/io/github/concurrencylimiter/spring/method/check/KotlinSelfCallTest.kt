package io.github.concurrencylimiter.spring.method.check

import io.github.concurrencylimiter.spring.ConcurrencyLimited
import io.github.concurrencylimiter.spring.method.Apps
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class KotlinSelfCallTest {

    open class Orders {
        @ConcurrencyLimited("one") open fun place(item: String = "tea"): String = item

        @ConcurrencyLimited("one")
        open suspend fun placeLater(item: String): String {
            delay(1)
            return listOf(item).asSequence().map { place(it) }.first() + coroutineScope { async { place() }.await() }
        }
    }

    open class Careless : Orders() {
        open fun withADefault() = place()

        open fun inALambda(items: Sequence<String>) = items.map { place(it) }

        open suspend fun suspending(): String = placeLater("tea") + "!"

        open suspend fun inACoroutine() = coroutineScope { async { placeLater("tea") }.await() }
    }

    @Test
    fun eachCallIsWarnedOfOnce() {
        assertThat(Apps.warningsOf(Apps.with(Careless::class.java)).map { it.substringBefore("(") })
            .containsExactlyInAnyOrder(
                "Careless.withADefault",
                "Careless.inALambda",
                "Careless.suspending",
                "Careless.inACoroutine",
            )
    }

    @Test
    fun whatTheCompilerGeneratesIsNotWarnedOf() {
        assertThat(Apps.warningsOf(Apps.with(Orders::class.java))).isEmpty()
    }
}
